"""Simulated boats and scans. The paper's real scans are private."""
