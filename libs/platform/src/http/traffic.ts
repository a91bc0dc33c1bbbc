import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';

/** Tells of reads and refusals. A write that succeeds pays for no hook: the ledger tells of those. */
@Injectable()
export class Traffic extends EventEmitter<{
  read: [operation: string, seconds: number];
  problem: [operation: string, status: number];
}> {}
