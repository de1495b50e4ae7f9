"""The published algorithms: ZML, LV-IDA by listing, LV-IDA+ with EM, and IDA."""
