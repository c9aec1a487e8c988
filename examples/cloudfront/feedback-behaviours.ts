import * as cloudfront from "aws-cdk-lib/aws-cloudfront";
import { HttpOrigin } from "aws-cdk-lib/aws-cloudfront-origins";
import { Construct } from "constructs";

const CONSOLE = "/api/admin/feedback/console";

/** The steps of adoption, in order. Removing one gives its paths back to the host. */
const STEPS = {
  admin: [
    "/api/admin/costs/sessions/*/profile",
    "/api/admin/feedback/fleet",
    "/api/admin/feedback/decision",
    "/api/admin/feedback/watch",
    "/api/admin/feedback/incidents*",
    "/api/admin/feedback/thumbs",
    "/api/admin/feedback/rollouts*",
    CONSOLE,
    "/api/feedback/agents/*",
  ],
  // "*" crosses slashes, so the first pattern covers a message's thumb and a session's thumbs.
  writes: ["/api/sessions/*/feedback", "/api/sessions/*/messages/*/signals"],
  overlay: ["/api/sessions/*/messages"],
};

// Does what the host's own function does for /api, under either prefix. The host trusts that
// header, so a caller's must never reach it.
const STRIP_FIRST_SEGMENT = `function handler(event) {
  var request = event.request;
  request.uri = request.uri.slice(request.uri.indexOf("/", 1));
  request.headers["x-forwarded-prefix"] = { value: "/api" };
  return request;
}`;

export interface FeedbackBehavioursProps {
  /** The host's own /api/* behaviour. Its security headers and settings carry over. */
  readonly hostApi: cloudfront.BehaviorOptions;
  /** The ApiDomainName output of the ResponseFeedback stack. Not needed while steps is empty. */
  readonly apiDomainName?: string;
  readonly steps: readonly (keyof typeof STEPS)[];
}

/**
 * Spread the result into `additionalBehaviors` ahead of "/api/*". The first match wins, so
 * `addBehavior`, which appends, would have no effect.
 */
export function feedbackBehaviours(
  scope: Construct,
  { hostApi, apiDomainName, steps }: FeedbackBehavioursProps,
): Record<string, cloudfront.BehaviorOptions> {
  const strip = new cloudfront.Function(scope, "FeedbackStripPrefix", {
    code: cloudfront.FunctionCode.fromInline(STRIP_FIRST_SEGMENT),
  });
  const eventType = cloudfront.FunctionEventType.VIEWER_REQUEST;
  const toHost: cloudfront.BehaviorOptions = {
    ...hostApi,
    // A behaviour can have only one viewer-request function.
    functionAssociations: [
      ...(hostApi.functionAssociations ?? []).filter((one) => one.eventType !== eventType),
      { function: strip, eventType },
    ],
  };

  // HOST_API_URL points here: a way to the host that no step can capture.
  const behaviours: Record<string, cloudfront.BehaviorOptions> = { "/host-api/*": toHost };
  if (steps.length > 0) {
    if (!apiDomainName) throw new Error("feedbackBehaviours: steps need apiDomainName");
    const toFeedback: cloudfront.BehaviorOptions = {
      ...toHost,
      origin: new HttpOrigin(apiDomainName),
      allowedMethods: cloudfront.AllowedMethods.ALLOW_ALL,
      cachePolicy: cloudfront.CachePolicy.CACHING_DISABLED,
      // Forwards the cookie. API Gateway refuses a request that carries another site's Host.
      originRequestPolicy: cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
    };
    for (const pattern of steps.flatMap((step) => STEPS[step])) behaviours[pattern] = toFeedback;
    // The host's headers would replace the page's own policy with one that blocks its script.
    if (CONSOLE in behaviours) behaviours[CONSOLE] = { ...toFeedback, responseHeadersPolicy: undefined };
  }
  return behaviours;
}
