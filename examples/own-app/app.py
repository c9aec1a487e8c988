"""A CDK app of your own, with feedback in it and a table made for it."""

from aws_cdk import App, CfnOutput, Stack
from aws_cdk.aws_lambda import Architecture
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
# Your chat's own function would get: feedback.grant_record(chat_function)
# and both tables' names, the second as FEEDBACK_STATE_TABLE.

CfnOutput(stack, "ApiUrl", value=feedback.api.api_endpoint)
CfnOutput(stack, "TableName", value=feedback.table.table_name)
CfnOutput(stack, "StateTableName", value=feedback.state_table.table_name)
if feedback.bucket:  # The commands read every answer from here, as SNAPSHOT_URL.
    CfnOutput(stack, "SnapshotUrl", value=feedback.bucket.s3_url_for_object())
app.synth()
