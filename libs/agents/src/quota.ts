import { AlreadyReserved, reservationOf, type Reservation } from '#ledger';

/**
 * Adds to what one owner holds, so that requests made at once, on any node, cannot all pass a limit.
 * `nextPlace` throws at the limit. Otherwise it names the place after the owner's newest holding,
 * which only one append can take.
 */
export async function withinQuota<Result>(
  nextPlace: () => Promise<unknown[]>,
  append: (place: Reservation) => Promise<Result>,
): Promise<Result> {
  // Each turn that is lost here was won by another request, so the limit ends the loop.
  for (;;) {
    const place = reservationOf(JSON.stringify(await nextPlace()));
    try {
      return await append(place);
    } catch (error) {
      if (!(error instanceof AlreadyReserved && error.key === place.key)) throw error;
    }
  }
}
