REPLACE PROCEDURE shop.reprice (IN factor INTEGER)
BEGIN
    IF factor < 0 THEN
        UPDATE shop.item SET stock = 0;
    ELSE
        UPDATE shop.item SET price = 1 WHERE added IS NULL;
    END IF;
END;

REPLACE PROCEDURE shop.register ()
BEGIN
    INSERT INTO shop.latest (item_id) SELECT DISTINCT item_id + 100 FROM shop.feed WHERE item_id BETWEEN 1 AND 9;
END;
