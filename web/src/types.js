// Types only. Nothing loads this file at run time.

/**
 * @typedef {"wrong" | "instructions" | "length" | "tool_failed" | "outdated" | "other"} Reason
 * @typedef {{ value: 1 | -1, reason?: Reason, retryMessageId?: number, updatedAt?: string }} Thumb
 * @typedef {(url: string, init: RequestInit) => Promise<Response>} Fetch
 * @typedef {(method: string, path: string, body?: object) => Promise<any>} Send
 * @typedef {Record<string, string>} Labels
 */

/**
 * @typedef {object} ChangeDetail
 * @property {string} sessionId
 * @property {number} messageIndex
 * @property {Thumb | null} feedback What the server now holds.
 */

/**
 * @typedef {object} RetryDetail
 * @property {string} sessionId
 * @property {number} messageIndex
 * @property {Reason | undefined} reason
 * @property {(index: number | Promise<number>) => Promise<void>} link
 *   Hands back the index of the user's correction. Given a promise, the button waits for it.
 */

/**
 * @typedef {{ up: number, down: number }} Counts
 *
 * @typedef {object} SessionFeedback
 * @property {number} up
 * @property {number} down
 * @property {Record<string, Counts> | null} byTurnClass
 * @property {number} unjoined
 * @property {number} [untracked]
 * @property {Record<string, number>} reasons
 * @property {number} retried
 * @property {number | null} reworkUsd
 * @property {boolean} [reworkIncomplete]
 * @property {{ copied: number, continued: number } | null} implicit
 * @property {Evaluations | null} [evaluations]
 *
 * @typedef {object} Evaluations
 * @property {number} judged
 * @property {Record<string, { n: number, mean: number }>} [byEvaluator]
 * @property {number} [toolFailuresReported]
 * @property {number} [toolFailuresCorroborated]
 *
 * @typedef {{ feedback: SessionFeedback, dataCoverage: { feedback: boolean, feedbackDetails?: boolean } }} Profile
 */

/**
 * @typedef {{ n: number, users: number }} Sample
 * @typedef {{ downRate: number, low: number, high: number }} Estimate
 * @typedef {Counts & Sample & (Estimate | { downRate: null, low: null, high: null })} Rate
 * @typedef {Rate & { date: string }} Day
 *
 * @typedef {{ value: number, low: number, high: number, n: number }} TrafficRate
 *
 * @typedef {object} Traffic
 * @property {number} answers
 * @property {number} users
 * @property {number | null} costUsd
 * @property {number} costN
 * @property {number | null} meanCostUsd
 * @property {TrafficRate | null} ratedShare
 * @property {TrafficRate | null} copyRate
 * @property {TrafficRate | null} continueRate
 * @property {TrafficRate | null} retryRate
 * @property {number} retries
 * @property {number | null} reworkUsd
 * @property {boolean} reworkIncomplete
 *
 * @typedef {object} SpendApart
 * @property {number} sideCalls
 * @property {number | null} sideCallsUsd
 * @property {number} unpricedSideCalls
 * @property {number} unpricedAnswers
 * @property {number | null} unpricedAnswersUsd
 * @property {number} undatedCalls
 * @property {number | null} undatedCallsUsd
 *
 * @typedef {Traffic & { asOf: string, totalUsd: number | null, apart: SpendApart, untracked: Record<string, number> }} FleetTraffic
 *
 * @typedef {object} Comparison
 * @property {string} key
 * @property {number | null} meanCostUsd
 * @property {number} costN
 * @property {number | null} costDifferenceUsd
 * @property {Record<string, number>} reasons
 * @property {{ value: number, low: number, high: number } | null} difference
 * @property {"reference" | "worse" | "better" | "noWorse" | "unclear"} verdict
 * @property {number | null} thumbsNeeded
 * @property {Traffic | null} [traffic]
 *
 * @typedef {Rate & Comparison} Arm
 *
 * @typedef {object} Coverage
 * @property {number} thumbs
 * @property {number} joined
 * @property {number} unjoined
 * @property {number} filteredOut
 * @property {number} sessionsWithFeedback
 * @property {number} sessionsOmitted
 * @property {number} thumbsOmitted
 * @property {string | null} completeAfter
 *
 * @typedef {object} Finding
 * @property {string} dimension
 * @property {string} arm
 * @property {string} reference
 * @property {"worse" | "better" | "noWorse" | "unclear"} verdict
 * @property {string} sentence
 *
 * @typedef {object} Report
 * @property {Finding[]} [findings]
 * @property {string[]} [notes]
 * @property {{ start: string, end: string, days: number }} window
 * @property {Record<string, string | null>} filters
 * @property {string | null} splitAt
 * @property {Counts & { thumbs: number }} totals
 * @property {Coverage} coverage
 * @property {Record<string, Arm[]>} arms
 * @property {Record<string, string>} references
 * @property {Record<string, number>} untracked
 * @property {Record<string, number>} reasons
 * @property {Day[]} daily
 * @property {number} minimumN
 * @property {number} marginPoints
 * @property {FleetTraffic | null} [traffic]
 * @property {{ status: string, detail: string | null } | null} [snapshot]
 */

export {};
