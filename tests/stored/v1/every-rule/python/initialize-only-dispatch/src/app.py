from flask import Flask, jsonify, request

app = Flask(__name__)


@app.post("/mcp")
def rpc():
    body = request.get_json()
    if body["method"] == "initialize":
        return jsonify(jsonrpc="2.0", id=body["id"], result={"protocolVersion": "2025-06-18"}), {"Mcp-Session-Id": "1"}
    if body["method"] == "shop.stock":
        return jsonify(jsonrpc="2.0", id=body["id"], result={})
    return jsonify(jsonrpc="2.0", id=body["id"], error={"code": -32601})
