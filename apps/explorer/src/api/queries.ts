import {
  QueryCache,
  QueryClient,
  queryOptions,
  useMutation,
  useQuery,
  type UseQueryOptions,
} from '@tanstack/react-query';
import type { LogInfo, Page } from '#schemas';
import { ApiError, get, read, type Params } from './http.js';

const isRefusal = (error: Error) =>
  error instanceof ApiError && error.status >= 400 && error.status < 500;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // A ledger on this machine can be reached while the browser thinks itself offline.
    queries: {
      networkMode: 'always',
      staleTime: 2000,
      retryDelay: 300,
      retry: (failures, error) => failures < 1 && !isRefusal(error),
    },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof ApiError && error.status === 401)
        void queryClient.invalidateQueries({ queryKey: ['/session'] });
    },
  }),
});

type Options<Data> = Pick<UseQueryOptions<Data>, 'enabled' | 'refetchInterval' | 'staleTime'>;

const reading = <Data>(path: string, params: Params = {}) =>
  queryOptions<Data>({ queryKey: [path, params], queryFn: () => read<Data>(path, params) });

export const useRead = <Data>(path: string, params: Params = {}, options: Options<Data> = {}) =>
  useQuery({ ...reading<Data>(path, params), ...options });

export const usePage = <Row>(path: string, params: Params = {}, options: Options<Page<Row>> = {}) =>
  useQuery({ queryKey: [path, params], queryFn: () => get<Page<Row>>(path, params), ...options });

export const useLog = () => useRead<LogInfo>('/v1/log');

/** Any write may change anything on show, so all of it is read again. */
export const useWrite = <Result, Input = void>(write: (input: Input) => Promise<Result>) =>
  useMutation({
    mutationFn: write,
    // A result may hold a secret, which must not outlive the page that shows it.
    gcTime: 0,
    onSettled: () => void queryClient.invalidateQueries(),
  });
