"""The guided enrolment: details, consent, scan, duplicate check, trial."""
