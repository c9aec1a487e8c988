/**
 * @typedef {{ how: "ended" | "cancelled" } | { how: "failed", error: unknown }} StreamEnd
 */

/**
 * Passes each chunk on unchanged, and reads no further ahead than its own reader does.
 * @template T
 * @param {ReadableStream<T> | AsyncIterable<T>} source
 * @param {(chunk: T) => void} onChunk
 * @param {(end: StreamEnd) => Promise<void>} onEnd The stream's end waits for it.
 * @returns {ReadableStream<T>}
 */
export function watched(source, onChunk, onEnd) {
  const chunks = readerOf(source);
  let isOver = false;
  let isCancelled = false;
  /** @param {StreamEnd} end */
  const endOnce = async (end) => {
    if (isOver) return;
    isOver = true;
    await onEnd(end);
  };
  return new ReadableStream(
    {
      async pull(controller) {
        let next;
        try {
          next = await chunks.read();
        } catch (error) {
          await endOnce({ how: "failed", error });
          throw error;
        }
        if (next.done) await endOnce({ how: "ended" });
        if (isCancelled) return;
        if (next.done) return controller.close();
        onChunk(next.value);
        controller.enqueue(next.value);
      },
      async cancel(reason) {
        isCancelled = true;
        await Promise.all([endOnce({ how: "cancelled" }), chunks.cancel(reason)]);
      },
    },
    { highWaterMark: 0 },
  );
}

/**
 * A stream's own reader comes first, because it can cancel while a read is waiting.
 * @template T
 * @param {ReadableStream<T> | AsyncIterable<T>} source
 * @returns {{ read(): Promise<IteratorResult<T> | ReadableStreamReadResult<T>>, cancel(reason: unknown): unknown }}
 */
function readerOf(source) {
  if ("getReader" in source) return source.getReader();
  const iterator = source[Symbol.asyncIterator]();
  return { read: () => iterator.next(), cancel: () => iterator.return?.() };
}
