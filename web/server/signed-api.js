// Requests to the routes that IAM guards.
import { AwsV4Signer } from "aws4fetch";
import { Problem } from "./problems.js";
import { LATE, within } from "./waiting.js";

/**
 * @typedef {object} Credentials
 * @property {string} accessKeyId
 * @property {string} secretAccessKey
 * @property {string} [sessionToken]
 * @property {Date} [expiration]
 */

const TIMEOUT_MS = 10_000;
const RENEW_BEFORE_MS = 5 * 60_000;
const REGION_IN_HOST = /\.execute-api\.([a-z0-9-]+)\./;
/** @type {Record<number, string>} */
const HINTS = {
  403: "Check the credentials, the region and the role's grant_record.",
  404: "Check the URL. The deployment needs token sign-in.",
};

export class SignedApi {
  #url;
  #given;
  #region;
  /** @type {Credentials | undefined} */
  #provided;

  /**
   * @param {string | undefined} url
   * @param {Credentials | (() => Promise<Credentials>)} [credentials]
   * @param {string} [region]
   */
  constructor(url, credentials, region) {
    this.#url = String(url).trim().replace(/\/+$/, "");
    this.#given = credentials;
    this.#region = region ?? REGION_IN_HOST.exec(this.#url)?.[1];
  }

  /**
   * @param {string} path
   * @param {string} [body] JSON, which makes it a POST.
   * @returns {Promise<any>}
   */
  async send(path, body) {
    if (!/^https?:\/\//.test(this.#url)) throw setUpWrongly("Give the Recorder the API's URL.");
    const region = this.#region ?? environment().AWS_REGION ?? environment().AWS_DEFAULT_REGION;
    if (!region) throw setUpWrongly("Set AWS_REGION, or give the Recorder a region.");
    const { accessKeyId, secretAccessKey, sessionToken } = await this.#credentials();
    const { url, method, headers } = await new AwsV4Signer({
      url: this.#url + path,
      headers: body ? { "Content-Type": "application/json" } : {},
      body,
      accessKeyId,
      secretAccessKey,
      sessionToken,
      service: "execute-api",
      region,
    }).sign();
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    // Next.js would otherwise keep an arm for good.
    const response = await fetch(url, { method, headers, body, signal, cache: "no-store" });
    if (response.ok) return response.status === 204 ? null : response.json();
    // The gateway's own errors can quote the session token. Ours, in `detail`, quote nothing.
    const refusal = await response.json().catch(() => null);
    const detail = refusal?.detail ?? HINTS[response.status] ?? "The API failed.";
    throw new Problem(`${response.status} ${detail}`, response.status);
  }

  /** @returns {Promise<Credentials>} */
  async #credentials() {
    if (typeof this.#given !== "function") return this.#given ?? fromEnvironment();
    // Some providers ask STS each time that they are called.
    if (this.#provided && Number(this.#provided.expiration) - Date.now() > RENEW_BEFORE_MS) {
      return this.#provided;
    }
    const provided = await within(TIMEOUT_MS, this.#given());
    if (provided === LATE) throw new Problem("The credentials did not come in time.");
    return (this.#provided = provided);
  }
}

/** @returns {Credentials} */
function fromEnvironment() {
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = environment();
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  throw setUpWrongly("The environment has no AWS keys. Give the Recorder credentials.");
}

/** @returns {Record<string, string | undefined>} */
function environment() {
  return globalThis.process?.env ?? {};
}

/**
 * Its status says that trying again will not help.
 * @param {string} remedy
 */
function setUpWrongly(remedy) {
  return new Problem(remedy, 400);
}
