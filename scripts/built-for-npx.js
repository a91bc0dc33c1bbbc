// In a checkout, npx runs `prepare` before every `npx counterfoil`. To build then would cost seconds
// a command, and replace the files of a running server. This exits 0 when that build can be left out.
import { existsSync } from 'node:fs';
import process from 'node:process';

const isBuilt = existsSync('dist/bundled');
process.exitCode = process.env.npm_command === 'exec' && isBuilt ? 0 : 1;
