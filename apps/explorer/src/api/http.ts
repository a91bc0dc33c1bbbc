import type { ProblemDocument } from '#schemas';

export type Params = Record<string, string | number | boolean | undefined>;

/** A failed request, with a message for the reader. Its status is 0 if no answer came. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** The address of one of the server's paths, under whatever prefix it is served. */
export function urlOf(path: string, params: Params = {}): string {
  const url = new URL(`.${path}`, document.baseURI);
  for (const [name, value] of Object.entries(params))
    if (value !== undefined && value !== '') url.searchParams.set(name, String(value));
  return url.href;
}

async function refusalOf(response: Response): Promise<ApiError> {
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemDocument>;
  return new ApiError(problem.detail ?? `The server answered ${response.status}.`, response.status);
}

type Init = Omit<RequestInit, 'headers'> & { headers?: Record<string, string> };

async function send(url: string, init: Init = {}): Promise<Response> {
  // The server honours the session cookie only beside this header, which no other site can add.
  const headers = { 'counterfoil-explorer': '1', ...init.headers };
  const response = await fetch(url, { ...init, headers }).catch(() => {
    throw new ApiError('The server cannot be reached. Check your connection.', 0);
  });
  if (!response.ok) throw await refusalOf(response);
  return response;
}

export async function get<Answer>(path: string, params?: Params): Promise<Answer> {
  return (await (await send(urlOf(path, params))).json()) as Answer;
}

export const read = async <Data>(path: string, params?: Params) =>
  (await get<{ data: Data }>(path, params)).data;

export async function post<Data>(
  path: string,
  body: object = {},
  headers: Record<string, string> = {},
): Promise<Data> {
  const response = await send(urlOf(path), {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
  return ((await response.json()) as { data: Data }).data;
}
