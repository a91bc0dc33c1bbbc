// Loaded before TrustShell's own code, whose default server is a hosted one. With this, the process
// can open a connection to the test server and to nothing else, and looks up no name.
import { Socket } from 'node:net';
import process from 'node:process';
import { URL } from 'node:url';

const { hostname, port } = new URL(process.env.TRUSTSHELL_API_URL);
if (hostname !== '127.0.0.1') throw new Error('TRUSTSHELL_API_URL must be on 127.0.0.1');

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [target] = args.flat();
  if (target.host !== hostname || String(target.port) !== port) {
    throw new Error('confined to the test server');
  }
  return connect.apply(this, args);
};
