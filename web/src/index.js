export { AgentFeedback } from "./agent-feedback.js";
export { FeedbackAnswers } from "./feedback-answers.js";
export { FeedbackDecision } from "./feedback-decision.js";
export { FeedbackDrops } from "./feedback-drops.js";
export { FeedbackReport } from "./feedback-report.js";
export { FeedbackTile } from "./feedback-tile.js";
export { MessageFeedback } from "./message-feedback.js";

/**
 * @typedef {import("./types.js").ChangeDetail} ChangeDetail
 * @typedef {import("./types.js").ErrorDetail} ErrorDetail
 * @typedef {import("./types.js").Reason} Reason
 * @typedef {import("./types.js").Report} Report
 * @typedef {import("./types.js").RetryDetail} RetryDetail
 * @typedef {import("./types.js").Thumb} Thumb
 */
