"""`harkback mcp`."""

import typer

from harkback.cli.common import AgentId

app = typer.Typer()


@app.command(rich_help_panel="Running")
def mcp(agent_id: AgentId = None) -> None:
    """Serve the memory tools to an MCP client, over standard input and output."""
    from harkback.mcp_server import serve  # the SDK takes a second to import

    serve(agent_id)
