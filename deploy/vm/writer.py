"""In the VM: enrols one person after another, and prints each ID once the daemon has acknowledged it."""

from itertools import count

from kiosk.cli.session import signed_in
from kiosk.daemon.protocol.people import BeginEnrolment, CommitEnrolment, RecordConsent

with signed_in() as client:
    for number in count(5000):
        client.call(BeginEnrolment(str(number), f"Writer {number}", card=f"9900{number}", pin="739184"))
        client.call(RecordConsent("written"))
        client.call(CommitEnrolment())
        print(f"acknowledged {number}.", flush=True)
