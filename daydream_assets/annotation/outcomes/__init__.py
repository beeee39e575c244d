"""The rules that give a finding and a session their outcome. Pure functions of the evidence."""
