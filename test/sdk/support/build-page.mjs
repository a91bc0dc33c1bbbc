// Bundles both entry points for a browser, as a project in the current folder, and lists what went in.
import { writeFileSync } from 'node:fs';
import { stdout } from 'node:process';
import { build } from 'vite';

writeFileSync('proof.js', "export * from 'counterfoil/proof';");
writeFileSync('sdk.js', "export * from 'counterfoil/sdk';");
const modules = {};
for (const name of ['proof', 'sdk']) {
  const [{ output }] = await build({
    logLevel: 'error',
    build: {
      outDir: `site/${name}`,
      lib: { entry: `${name}.js`, formats: ['es'], fileName: 'index' },
    },
  });
  modules[name] = output.flatMap(({ moduleIds }) => moduleIds);
}
stdout.write(JSON.stringify(modules));
