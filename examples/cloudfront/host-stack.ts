// Where the behaviours go, in a minimal stand-in for the host's own stack.
import { App, Stack } from "aws-cdk-lib";
import * as cloudfront from "aws-cdk-lib/aws-cloudfront";
import { HttpOrigin } from "aws-cdk-lib/aws-cloudfront-origins";
import { feedbackBehaviours } from "./feedback-behaviours";

const stack = new Stack(new App(), "Host");

// The host already has this behaviour. Give it a name, so that it can be used twice.
const hostApi: cloudfront.BehaviorOptions = {
  origin: new HttpOrigin("alb.example.com"),
  viewerProtocolPolicy: cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
  allowedMethods: cloudfront.AllowedMethods.ALLOW_ALL,
  cachePolicy: cloudfront.CachePolicy.CACHING_DISABLED,
  originRequestPolicy: cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
  responseHeadersPolicy: new cloudfront.ResponseHeadersPolicy(stack, "ApiHeaders", {
    securityHeadersBehavior: {
      contentSecurityPolicy: { contentSecurityPolicy: "default-src 'none'", override: true },
      contentTypeOptions: { override: true },
    },
  }),
  compress: false,
  functionAssociations: [
    {
      eventType: cloudfront.FunctionEventType.VIEWER_REQUEST,
      function: new cloudfront.Function(stack, "StripApi", {
        code: cloudfront.FunctionCode.fromInline(
          "function handler(e) { e.request.uri = e.request.uri.slice(4); return e.request; }",
        ),
      }),
    },
  ],
};

new cloudfront.Distribution(stack, "Site", {
  defaultBehavior: { origin: new HttpOrigin("spa.example.com") },
  additionalBehaviors: {
    ...feedbackBehaviours(stack, {
      hostApi,
      apiDomainName: "feedback.example.com",
      steps: ["admin", "writes", "overlay"],
    }),
    "/api/*": hostApi,
  },
});
