"""The one way in which a message reaches the deployer's SNS topic."""

from collections.abc import Callable
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from response_feedback.aws_clients import client_for
from response_feedback.errors import TopicUnavailable
from response_feedback.model import Output

LONGEST_SUBJECT = 99


class Message(Output):
    subject: str
    body: str


Send = Callable[[Message], None]


def region_of(topic_arn: str) -> str:
    return topic_arn.split(":")[3]


def sender(topic_arn: str, client: Any = None) -> Send:
    sns: Any = client or client_for("sns", region_of(topic_arn))

    def send(message: Message) -> None:
        subject = message.subject[:LONGEST_SUBJECT]
        try:
            sns.publish(TopicArn=topic_arn, Subject=subject, Message=message.body)
        except ClientError as error:
            code = error.response["Error"].get("Code")
            raise TopicUnavailable(f"The topic refused a message ({code}).") from None
        except BotoCoreError as error:
            raise TopicUnavailable(f"The topic is unreachable ({type(error).__name__}).") from None

    return send
