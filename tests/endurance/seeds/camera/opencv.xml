<opencv_storage><imageSize>64 48</imageSize>
<K><rows>3</rows><data>50 0 32 0 50 24 0 0 1</data></K><D><data>0 0 0 0 0</data></D>
</opencv_storage>
