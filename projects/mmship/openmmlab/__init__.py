"""Every adaptation to the OpenMMLab stack. Importing this package imports none of the stack."""
