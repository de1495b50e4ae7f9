<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lvida">
    <comment>LV-IDA study</comment>
    <icon name="lvida-studio"/>
    <glob pattern="*.lvida"/>
  </mime-type>
</mime-info>
