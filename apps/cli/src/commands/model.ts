import type { AddCommand } from '../output.js';

export function modelCommands(_command: AddCommand): void {}
