def test_a_note_is_added_in_the_past_typed_and_moved(user):
    user.open("rod-pendulum")
    user.until(lambda: user.session.end > 1)
    user.press("space")
    user.settle()
    end = user.session.end
    user.scene.context.scrub(0.5)
    user.settle()
    user.click("add note")
    user.settle()
    user.type("Hello")
    user.press("return")
    user.settle()
    (added,) = user.scene.screen.story.notes
    x, y = user.place("('note', 0) whole")
    user.drag([x, y], [x + 20, y], [x + 40, y])
    user.settle()
    (moved,) = user.scene.screen.story.notes
    assert added.text == moved.text == ("Hello",) and 0.3 < added.start <= 0.5 < added.start + 0.5 < moved.start
    assert (user.session.end, user.session.takes.current) == (end, 0)
