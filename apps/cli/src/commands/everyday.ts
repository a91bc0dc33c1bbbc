import type { AddCommand } from '../output.js';

export function everydayCommands(_command: AddCommand): void {}
