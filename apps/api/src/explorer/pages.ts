import { readFile } from 'node:fs/promises';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Problem } from '#platform';
import { builtFile } from '#version';

/** The first words of the explorer's paths. Any other path is the API's, and so is its 404. */
const SECTIONS = [
  ...['agents', 'checkpoints', 'checks', 'leaderboard', 'marketplace', 'operator'],
  ...['purchases', 'receipts', 'records', 'search', 'sign-in', 'verify'],
];

const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'cache-control': 'no-cache',
  'content-security-policy': [
    "default-src 'none'",
    ...['script-src', 'style-src', 'img-src', 'connect-src', 'base-uri'].map(
      (it) => `${it} 'self'`,
    ),
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** The way back to the explorer's root. A relative one holds behind any proxy that strips a prefix. */
function baseOf({ url, host }: FastifyRequest, publicUrl: URL | undefined): string {
  // Only the setting can tell that a reader of "/" asked for "/prefix", with no closing slash.
  if (publicUrl?.host === host) return publicUrl.pathname.replace(/\/?$/, '/');
  const [path = ''] = url.split('?');
  return `./${'../'.repeat(path.split('/').length - 2)}`;
}

export async function servePages(fastify: FastifyInstance, publicUrl?: string): Promise<void> {
  const site = publicUrl ? new URL(publicUrl) : undefined;

  async function sendPage(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const html = await readFile(builtFile('explorer/index.html'), 'utf8').catch(() => {
      throw new Problem(503, 'not_built', 'The explorer is not built. Run "npm run build".');
    });
    const base = `<base href="${baseOf(request, site)}" />`;
    return reply.headers(PAGE_HEADERS).send(html.replace('<head>', () => `<head>${base}`));
  }

  for (const path of ['/', ...SECTIONS.flatMap((word) => [`/${word}`, `/${word}/*`])])
    fastify.get(path, sendPage);

  await fastify.register(fastifyStatic, {
    root: builtFile('explorer/assets'),
    prefix: '/assets/',
    preCompressed: true,
    immutable: true,
    maxAge: '1y',
    index: false,
    decorateReply: false,
    suppressWarning: true,
  });
}
