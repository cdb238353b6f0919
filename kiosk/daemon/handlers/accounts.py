"""The first run, signing in, and admins' accounts."""

import asyncio

from kiosk.config.paths import Socket
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.protocol import admin
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.routes import ADMINS, AUDITORS, OWNERS, serves
from kiosk.gallery.admins import Verifier
from kiosk.gallery.errors import Invalid, SignInRefused
from kiosk.gallery.fields import clean_id, same
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.records import Account

REFUSAL_PAUSE_S = 0.25  # between wrong passphrases from anyone, so that guessing takes little of the processor


@serves(Socket.ADMIN, whole=True)
async def set_up(kiosk: Kiosk, caller: Caller, request: admin.SetUp) -> str:
    if Gallery.exists(kiosk.paths):
        raise Refusal(Code.FORBIDDEN, f"{kiosk.paths.state}: there is already a gallery, and it stays as it is")
    if request.check_only:
        clean_id(request.name, "admin's name")
        await kiosk.office(Verifier.of, request.passphrase)
        return ""
    phrase = await kiosk.office(Gallery.create, kiosk.paths, request.name, request.passphrase)
    await kiosk.catch_up()
    return phrase


@serves(Socket.ADMIN)
async def sign_in(kiosk: Kiosk, caller: Caller, request: admin.SignIn) -> admin.Session:
    caller.sign_out()
    await kiosk.catch_up()
    async with kiosk.signing_in:
        try:
            account = await kiosk.write(kiosk.gallery.admins.sign_in, request.name, request.passphrase)
        except SignInRefused:
            await asyncio.sleep(REFUSAL_PAUSE_S)
            raise
    caller.sign_out()  # of any sign-in that ran beside this one
    caller.account = account
    return _session(kiosk, account)


@serves(Socket.ADMIN)
async def sign_out(kiosk: Kiosk, caller: Caller, request: admin.SignOut) -> None:
    caller.sign_out()


@serves(roles=ADMINS)
async def keep_session(kiosk: Kiosk, caller: Caller, request: admin.KeepSession) -> admin.Session:
    return _session(kiosk, caller.signed_in)


@serves(roles=AUDITORS)
async def list_admins(kiosk: Kiosk, caller: Caller, request: admin.ListAdmins) -> list[Account]:
    return await kiosk.office(kiosk.gallery.admins.all)


@serves(roles=OWNERS)
async def add_admin(kiosk: Kiosk, caller: Caller, request: admin.AddAdmin) -> Account:
    admins = kiosk.gallery.admins
    if not request.check_only:
        return await kiosk.write(admins.add, request.name, request.role, request.passphrase, by=caller.admin)
    name = clean_id(request.name, "admin's name")
    if await kiosk.office(admins.get, name):
        raise Invalid(f"there is already an admin '{name}'")
    await kiosk.office(Verifier.of, request.passphrase)
    return Account(name, request.role)


@serves(roles=ADMINS, whole=True)
async def update_admin(kiosk: Kiosk, caller: Caller, request: admin.UpdateAdmin) -> Account:
    me = caller.signed_in
    if me.role != "owner" and (same(request.name) != same(me.name) or request.role not in (None, me.role)):
        raise Refusal(Code.FORBIDDEN, f"an {me.role} may change only their own passphrase; ask an owner")
    if request.check_only:
        if request.passphrase is not None:
            await kiosk.office(Verifier.of, request.passphrase)
        return Account(request.name, request.role or me.role)
    account = await kiosk.write(kiosk.gallery.admins.update, request.name, request.role, request.passphrase, by=me.name)
    for other in kiosk.callers - {caller}:
        if other.account and other.account.name == account.name:
            other.sign_out()
    if caller.account == me and account.name == me.name:
        caller.account = account
    return account


@serves(roles=OWNERS, whole=True)
async def remove_admin(kiosk: Kiosk, caller: Caller, request: admin.RemoveAdmin) -> None:
    await kiosk.write(kiosk.gallery.admins.remove, request.name, by=caller.admin)
    await kiosk.check_accounts()


def _session(kiosk: Kiosk, account: Account) -> admin.Session:
    return admin.Session(account.name, account.role, kiosk.config.admin.idle_lock_s)
