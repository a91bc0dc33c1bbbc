import type { AddCommand } from '../output.js';

export function okfCommands(_command: AddCommand): void {}
