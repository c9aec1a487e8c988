/** @import { MessageId, Thumb } from "./types.js" */

/** @param {Thumb | null} thumb */
export const gist = (thumb) => [thumb?.value, thumb?.reason, thumb?.retryMessageId].join();

/** One message's thumb. It outlives elements, which frameworks reuse and replace. */
export class Rating {
  /** @type {Thumb | null} */
  saved = null;
  /** @type {Thumb | null} */
  shown = null;
  /** @type {string | undefined} */
  supplied;
  /** Until the server has it. @type {MessageId | undefined} */
  link;
  /** The key of the label that says why a write failed. */
  problem = "";
  attempted = "";
  /** When we last heard from the server, on the conversation's clock. 0 for never. */
  heardAt = 0;
  written = false;
  inFlight = 0;
  overlapped = false;
  slow = false;
  retrying = false;
  announce = () => {};

  get retried() {
    return (this.link ?? this.saved?.retryMessageId) != null;
  }

  /** @param {Thumb | null} thumb */
  restore(thumb) {
    // A write whose reply was lost may turn out to have landed.
    if (gist(thumb) === this.attempted) this.problem = "";
    if (thumb?.retryMessageId === this.link) this.link = undefined;
    this.saved = thumb;
    if (!this.inFlight) this.shown = thumb;
  }

  /** A page that renders the same data again must not undo a click. @param {Thumb | null} thumb */
  supply(thumb) {
    const json = JSON.stringify(thumb);
    if (this.supplied ? this.supplied !== json : !this.written) this.restore(thumb);
    this.supplied = json;
  }
}
