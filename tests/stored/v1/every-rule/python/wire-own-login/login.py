import httpx
from mcp import Client

client = Client("https://shop.example/mcp")


def register(metadata, store):
    issued = httpx.post(metadata["registration_endpoint"], json={"grant_types": ["authorization_code"]}).json()
    store.save({"client_id": issued["client_id"], "client_secret": issued["client_secret"]})


def redeem(metadata, code):
    return httpx.post(metadata.token_endpoint, data={"grant_type": "authorization_code", "code": code})


def offers_registration(metadata):
    return metadata.registration_endpoint is not None
