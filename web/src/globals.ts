// JSDoc cannot add to the DOM's own types, so this file does.
import type {
  AgentFeedback,
  FeedbackAnswers,
  FeedbackDecision,
  FeedbackDrops,
  FeedbackReport,
  FeedbackTile,
  MessageFeedback,
} from "./index.js";
import type { ChangeDetail, ErrorDetail, RetryDetail } from "./types.js";

declare global {
  interface HTMLElementTagNameMap {
    "message-feedback": MessageFeedback;
    "feedback-tile": FeedbackTile;
    "feedback-report": FeedbackReport;
    "feedback-drops": FeedbackDrops;
    "feedback-decision": FeedbackDecision;
    "feedback-answers": FeedbackAnswers;
    "agent-feedback": AgentFeedback;
  }
  interface GlobalEventHandlersEventMap {
    "feedback-change": CustomEvent<ChangeDetail>;
    "feedback-retry": CustomEvent<RetryDetail>;
    "feedback-error": CustomEvent<ErrorDetail>;
    "feedback-query": CustomEvent<{ query: string }>;
  }
}
