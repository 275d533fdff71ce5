from core.errors import UserError
from ui.shell.refresh import _Question


def test_a_failure_is_news_and_so_is_its_end():
    answers = iter([False, UserError("locked"), False, False, True])

    def has_news():
        if isinstance(answer := next(answers), UserError):
            raise answer
        return answer

    question = _Question(has_news)
    assert [question.ask() for _ in range(5)] == [False, True, True, False, True]
