const LOOK_EVERY_MS = 100;

/** This command alone, in the foreground: not a script that means to leave it running. */
const OUR_OWN_SCRIPT = /^(['"]?counterfoil['"]?|node dist\/apps\/cli\/src\/main\.js)( [^&]*)?$/;

/**
 * npm and npx run a command through `sh -c`, and pass a signal on to that shell only. Debian's dies
 * of it and leaves the command running, so the shell's end is taken for the signal.
 */
export function endWithNpmShell(): void {
  if (!OUR_OWN_SCRIPT.test(process.env.npm_lifecycle_script ?? '')) return;
  const shell = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === shell) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, LOOK_EVERY_MS).unref();
}
