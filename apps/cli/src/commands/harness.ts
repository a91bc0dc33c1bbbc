import type { AddCommand } from '../output.js';

export function harnessCommands(_command: AddCommand): void {}
