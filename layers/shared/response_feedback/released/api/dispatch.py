from response_feedback.dispatch import Api, Endpoint, Handler, ResultT
