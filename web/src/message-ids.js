/** @import { MessageId } from "./types.js" */

const ID = /^(?!\.+$)[\w.:+@=~-]{1,128}$/;
const HOSTS_ID = /^msg-(.+)-(\d{1,9})$/;

/** As the server reads it. @param {MessageId} id @returns {MessageId} */
export const asStored = (id) => (/^\d{1,9}$/.test(`${id}`) ? +id : `${id}`);

/**
 * The message that the attributes name, or why they name none.
 * @param {string | null} session @param {string} message @param {boolean} mayBeHosts
 */
export function idsOf(session, message, mayBeHosts) {
  const [, inSession, index] = (mayBeHosts && HOSTS_ID.exec(message)) || [];
  // An app's own id stays whole, even if it looks like the host's.
  if (index && (session ?? inSession) === inSession) [session, message] = [inSession, index];
  if (session === null) return "Give session-id, or a message-id like msg-{session}-{index}.";
  if (!ID.test(session) || !ID.test(message))
    return "An id is 1 to 128 letters, digits or _ - . : + @ = ~.";
  return { sessionId: session, messageId: asStored(message) };
}
