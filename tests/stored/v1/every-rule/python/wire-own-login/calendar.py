import httpx


def sign_in_to_calendar(code):
    return httpx.post("https://calendar.example/token", data={"grant_type": "authorization_code", "code": code})
