"""Accept a finding of cdk-nag or cfn-lint, always with a reason."""

from typing import cast

from aws_cdk import Acknowledgment, CfnResource, Validations
from constructs import IConstruct


def acknowledge(construct: IConstruct, rule: str, reason: str) -> None:
    Validations.of(construct).acknowledge(
        Acknowledgment(id=f"AwsSolutions::AwsSolutions-{rule}", reason=reason)
    )


def accept_dependency_on_role(function: IConstruct | None) -> None:
    cast(CfnResource, function).add_metadata(
        "cfn-lint",
        {
            "config": {"ignore_checks": ["W3005"]},
            "reason": "CDK lists the role under DependsOn, together with its policy.",
        },
    )
