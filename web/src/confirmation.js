// Ask before a change that users will feel, and stay open until the server has answered.

/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
import { warning } from "./admin-element.js";
import { h } from "./dom.js";

export const CONFIRMATION_LABELS = {
  cancel: "Cancel",
  close: "Close",
  working: "Working…",
  notAllowed: "Only a full admin can do this. If you are one, reload this page.",
  outcomeUnknown: "No clear answer came, so this may or may not have happened. Close this to see.",
};

export const CONFIRMATION_CSS = `
dialog { width: min(440px, 100vw - 32px); padding: 20px; color: inherit; background: var(--surface);
  border: 1px solid var(--border); border-radius: calc(var(--radius) * 1.5) }
dialog[open] { display: grid; gap: 12px }
dialog::backdrop { background: #0008 }
dialog [role=alert]:empty { display: none }
.buttons { display: flex; flex-wrap: wrap; gap: 10px }
dialog .buttons { justify-content: end }
button.primary { color: var(--surface); background: var(--accent); border-color: transparent }
button[aria-disabled] { opacity: .6; cursor: progress }`;

/**
 * @template Result
 * @param {ShadowRoot | null} root @param {Say} say
 * @param {{ question: string, effect: string, verb: string, objection?: string | null, instead?: string | null }} words
 *   `instead` is the label of another way out, which does not act.
 * @param {() => Promise<Result>} act
 * @returns {Promise<{ wasTried: boolean, choseInstead: boolean, result?: Result }>} Once it has closed.
 */
export function confirmed(root, say, { question, effect, verb, objection, instead }, act) {
  const problem = h("p", { role: "alert" });
  const cancel = h("button", { autofocus: "" }, say("cancel"));
  const other = instead ? h("button", { class: "primary" }, instead) : null;
  const go = h("button", { class: other ? null : "primary" }, verb);
  const body = [
    h("h2", {}, question),
    objection && warning(objection),
    h("p", {}, effect),
    problem,
  ];
  const dialog = /** @type {HTMLDialogElement} */ (
    h("dialog", { "aria-label": question }, body, h("div", { class: "buttons" }, cancel, go, other))
  );
  /** @type {Promise<Result | undefined> | undefined} */
  let attempt;
  cancel.onclick = () => dialog.close();
  other?.addEventListener("click", () => dialog.close("instead"));
  go.onclick = () => {
    other?.remove();
    go.setAttribute("aria-disabled", "true");
    go.textContent = say("working");
    cancel.textContent = say("close"); // It is too late to cancel.
    attempt ??= act().then(
      (result) => (dialog.close(), result),
      (failure) => {
        problem.textContent = refusal(failure ?? {}, say);
        go.remove();
        cancel.focus();
        return undefined;
      },
    );
  };
  root?.append(dialog);
  dialog.showModal();
  const leave = () => dialog.close(); // Or Back would leave a hidden dialog blocking the page.
  addEventListener("hashchange", leave);
  return new Promise((resolve) => {
    dialog.onclose = async () => {
      removeEventListener("hashchange", leave);
      dialog.remove();
      const choseInstead = dialog.returnValue === "instead";
      resolve({ wasTried: Boolean(attempt), choseInstead, result: await attempt });
    };
  });
}

/** @param {Failure} failure @param {Say} say */
function refusal({ status, detail }, say) {
  if (status === 401) return say("signedOut");
  if (status === 403) return say("notAllowed");
  if (status === 429) return say("throttled");
  const cause = typeof detail === "string" ? detail : "";
  if (status && status < 500) return cause || say("notFound");
  return `${say("outcomeUnknown")} ${cause}`;
}
