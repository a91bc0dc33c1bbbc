import type { AddCommand } from '../output.js';

export function operationCommands(_command: AddCommand): void {}
