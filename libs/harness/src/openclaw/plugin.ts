// This file is copied into the plugin's folder, since OpenClaw loads nothing from outside it. So it
// imports only from Node, and leaves every decision to `counterfoil guard`.
import { execFile } from 'node:child_process';

export interface GuardCommand {
  node: string;
  script: string;
  home: string;
}

// The parts of OpenClaw's plugin types that are used here.
interface ToolEvent {
  toolName: string;
  params: Record<string, unknown>;
  toolCallId?: string;
  result?: unknown;
  error?: string;
}

interface ToolContext {
  toolCallId?: string;
}

interface Gate {
  block?: boolean;
  blockReason?: string;
  requireApproval?: {
    title: string;
    description: string;
    allowedDecisions: ('allow-once' | 'deny')[];
    onResolution: (decision: string) => Promise<void>;
  };
}

type Handler<Result> = (event: ToolEvent, context: ToolContext) => Promise<Result>;

interface PluginApi {
  on: {
    (hook: 'before_tool_call', handler: Handler<Gate | undefined>): void;
    (hook: 'after_tool_call', handler: Handler<void>): void;
  };
  logger: { warn: (message: string) => void };
}

export const PLUGIN = {
  id: 'counterfoil-guard',
  name: 'Counterfoil guard',
  description: "Decides each tool call by the operator's grant or a local policy, and records it.",
};

/** OpenClaw gives the hook 15 seconds. */
const TIMEOUT_MS = 14_000;

interface Reply {
  ok: boolean;
  decision?: string;
  reason?: string;
}

function tellGuard({ node, script, home }: GuardCommand, event: object): Promise<Reply> {
  return new Promise<Reply>((resolve) => {
    const input = JSON.stringify(event);
    const options = { timeout: TIMEOUT_MS, env: { ...process.env, COUNTERFOIL_HOME: home } };
    const guard = execFile(node, [script, 'guard', '--json'], options, (error, stdout) => {
      try {
        resolve({ ...(JSON.parse(stdout) as object), ok: !error });
      } catch {
        resolve({ ok: false, reason: `the guard gave no answer (${error?.code ?? 'no output'})` });
      }
    });
    guard.stdin?.on('error', () => undefined).end(input);
  }).catch((error: unknown) => ({ ok: false, reason: String(error) }));
}

export function pluginFor(command: GuardCommand) {
  const callOf = ({ toolName, toolCallId }: ToolEvent, context: ToolContext) => ({
    tool_name: toolName,
    tool_use_id: toolCallId ?? context.toolCallId,
  });

  function register(api: PluginApi): void {
    const note = async (event: object) => {
      const { ok, reason } = await tellGuard(command, event);
      if (!ok) api.logger.warn(`${PLUGIN.name} could not record a result: ${String(reason)}`);
    };

    api.on('before_tool_call', async (event, context) => {
      const call = callOf(event, context);
      const proposal = { hook_event_name: 'PreToolUse', ...call, tool_input: event.params };
      const { ok, decision, reason = 'no reason was given' } = await tellGuard(command, proposal);
      if (ok && decision === 'allow') return undefined;
      if (!ok || decision !== 'ask')
        return { block: true, blockReason: `${PLUGIN.name}: ${reason}` };
      return {
        requireApproval: {
          title: `Allow ${event.toolName}?`.slice(0, 80),
          description: `${PLUGIN.name}: ${reason}`.slice(0, 512),
          // The guard would ask again next time, so it offers no "always".
          allowedDecisions: ['allow-once', 'deny'],
          onResolution: (answer) => note({ hook_event_name: 'PersonAnswered', ...call, answer }),
        },
      };
    });

    api.on('after_tool_call', (event, context) =>
      note({
        hook_event_name: event.error === undefined ? 'PostToolUse' : 'PostToolUseFailure',
        ...callOf(event, context),
        tool_response: event.result,
        error: event.error,
      }),
    );
  }

  return { ...PLUGIN, register };
}
