"""Event traces over MCP."""

from gpu.test_analysis_queries import call, converse
from npu.writer.event_demo import write_event_demo
from support import tickscope


def test_the_tools_answer_as_the_commands_do(tmp_path):
    write_event_demo(tmp_path, passes=1)
    path = str(tmp_path)
    calls = [call("open", path=path), call("summary"), call("findings"), call("diff", before=path, after=path)]
    opened, summary, findings, diff = (reply["result"]["content"][0]["text"] for reply in converse(calls))
    assert opened == tickscope("info", path).out
    assert findings == tickscope("explain", path).out
    assert "bound by input" in summary and findings.startswith(summary) and "Stalls by cause" not in summary
    assert diff == tickscope("diff", path, path).out
