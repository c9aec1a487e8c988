from response_feedback.analysis.report.assemble import Gathered, fleet_report
