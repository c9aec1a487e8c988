"""A CDK app of your own, with feedback in it and a table made for it."""

from aws_cdk import App, CfnOutput, Stack
from aws_cdk.aws_lambda import Architecture, Code, Function, Runtime
from response_feedback_cdk import ResponseFeedback

app = App()
stack = Stack(app, "Chat")
setting = app.node.try_get_context

feedback = ResponseFeedback(
    stack,
    "Feedback",
    jwt_issuer=setting("issuer"),
    jwt_audience=setting("audience"),
    jwt_user_claim=setting("userClaim"),
    jwt_groups_claim=setting("groupsClaim"),
    confine_attributes=True,
    # An emulator runs functions on this machine's own processor.
    architecture=Architecture.X86_64 if setting("architecture") == "x86_64" else None,
)
# This stands in for your chat's own function.
chat = Function(
    stack,
    "Chat",
    runtime=Runtime.PYTHON_3_13,
    handler="index.handler",
    code=Code.from_inline("def handler(event, context): ..."),
)
feedback.connect(chat)  # It may now record, and has FEEDBACK_TABLE and FEEDBACK_STATE_TABLE.

CfnOutput(stack, "ApiUrl", value=feedback.api.api_endpoint)
CfnOutput(stack, "TableName", value=feedback.table.table_name)  # The commands' FEEDBACK_TABLE.
CfnOutput(stack, "StateTableName", value=feedback.state_table.table_name)
if feedback.bucket:  # The commands read every answer from here, as SNAPSHOT_URL.
    CfnOutput(stack, "SnapshotUrl", value=feedback.bucket.s3_url_for_object())
app.synth()
