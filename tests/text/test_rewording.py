from stilltrue.text import rewording


def test_each_text_is_paired_with_its_own_edit_in_any_order_and_script():
    old = ["Use pnmp", "Deploy on Tuesdays only", "部署只在周二进行", "Use ruff for linting"]
    new = [
        "Use pytest for testing",
        "部署只在周二进行。",
        "We only deploy on Tuesdays and Thursdays",
        "Use pnpm",
    ]
    assert rewording.pairs(old, new) == {0: 3, 1: 2, 2: 1}


def test_the_likest_of_two_takes_the_edit():
    old = ["The API listens on port 80", "The admin API listens on port 81"]
    assert rewording.pairs(old, ["The admin API listens on port 82"]) == {1: 0}
