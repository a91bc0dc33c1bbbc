import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from './config.js';
import { codeOf } from './database/outage.js';
import { messageOf, StartupError } from './startup-error.js';

export { readTls } from './http/tls.js';

export const cannotListen = ({ host, port }: Config, error: unknown) =>
  new StartupError(
    codeOf(error) === 'EADDRINUSE'
      ? `Port ${port} is in use. Stop what is using it, or set COUNTERFOIL_PORT to another.`
      : `Cannot listen on ${host}:${port} (${messageOf(error)}). Check COUNTERFOIL_HOST and COUNTERFOIL_PORT.`,
  );

/** Where others reach this deployment. Links never come from a request's Host header. */
@Injectable()
export class Site {
  private port: number;

  constructor(@Inject(CONFIG) private readonly config: Config) {
    this.port = config.port;
  }

  /** Port 0 leaves the choice to the system, so the port is known only once the server listens. */
  listeningOn(port: number): void {
    this.port = port;
  }

  /** Where this machine reaches it. */
  get localUrl(): string {
    const { host, tlsCert } = this.config;
    const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
    const name = reachable.includes(':') ? `[${reachable}]` : reachable;
    return `${tlsCert ? 'https' : 'http'}://${name}:${this.port}`;
  }

  urlOf(path: string): string {
    return (this.config.publicUrl ?? this.localUrl) + path;
  }
}
