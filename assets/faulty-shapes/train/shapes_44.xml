<annotation>
  <filename>shapes_44.jpg</filename>
  <size>
    <width>320</width>
    <height>240</height>
  </size>
  <object>
    <name>ellipse</nam