REPLACE PROCEDURE shop.reprice (IN factor INTEGER)
BEGIN
    IF factor < 0 THEN
        UPDATE shop.item SET stock = 0;
    ELSE
        UPDATE shop.item SET price = 1 WHERE added IS NULL;
    END IF;
END;
