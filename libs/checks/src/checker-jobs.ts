import { excerptSource, judge, vetOrder } from '#verifiers';

export const jobs = { judge, vetOrder, excerptSource };
