import type { AddCommand } from '../output.js';

export function listenCommands(_command: AddCommand): void {}
