import { Module } from '@nestjs/common';
import { AgentsModule } from '#agents';
import { AnchorCheckpoints } from './anchor-checkpoints.js';
import { CustodyController } from './custody.controller.js';
import { EraseContentHandler } from './erase-content.js';
import { Eraser } from './eraser.js';
import { ExportRecordsHandler } from './export-records.js';
import { GetAnchoredReceiptHandler } from './get-anchored-receipt.js';
import { ResumeLogHandler, RotateKeyHandler } from './key-changes.js';
import { RehashLogHandler } from './rehash-log.js';

/** Looking after the log as a whole: its keys, anchors, erasures, exports and views. */
@Module({
  imports: [AgentsModule],
  controllers: [CustodyController],
  providers: [
    AnchorCheckpoints,
    GetAnchoredReceiptHandler,
    Eraser,
    EraseContentHandler,
    ExportRecordsHandler,
    RotateKeyHandler,
    ResumeLogHandler,
    RehashLogHandler,
  ],
})
export class CustodyModule {}
