<world name="Broken" start="nowhere" goal="nowhere"/>
