"""Checks statements by proof, derivation, finite models and witnesses. It knows no paper."""
