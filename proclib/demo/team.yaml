# Everything here is made up.
people:
  - {email: exec@example.com, name: Sample Exec, role: Exec}
  - {email: vp@example.com, name: Sample VP, role: VP, manager: exec@example.com}
  - {email: director@example.com, name: Sample Director, role: Director, manager: vp@example.com}
  - {email: manager@example.com, name: Sample Manager, role: Manager, manager: director@example.com}
  - {email: ic@example.com, name: Sample IC, role: IC, manager: manager@example.com}
  - {email: contractor@example.com, name: Sample Contractor, manager: manager@example.com}

agents:
  support: Answers the made-up shop's customers.
  back-office: Does the made-up shop's paperwork.

token: {person: manager@example.com, agent: support}

procedures:
  - document:
      name: refund-an-order
      description: Refund a delivered order to the way that it was paid.
      trigger: A customer wants their money back for a delivered order.
      inputs: [{name: order_id, type: string, description: The order to refund.}]
      outputs: [{name: refund_id, type: string, description: The reference to give the customer.}]
      tools_used: [get_order, issue_refund, send_email]
      steps:
        - {title: Look up the order, details: Check that it was delivered in the last 30 days., tools: [get_order]}
        - {title: Issue the refund, details: Use the original payment method., tools: [issue_refund]}
        - {title: Tell the customer, details: Give the amount and the reference., tools: [send_email]}
      verification: [The order's status is refunded.]
      examples: [I want my money back, Please refund my last order]
    second_version:
      note: Warn about gift cards.
      changes:
        pitfalls: [An order paid by gift card can only be refunded to a gift card.]
  - agent: support
    document:
      name: hand-over-to-a-person
      description: Pass a conversation to a person, with what they need to carry on.
      trigger: A customer asks for a person, or no tool can do what they need.
      tools_used: [create_ticket, transfer_chat]
      steps:
        - {title: Open a ticket, details: Say what was asked and what was tried., tools: [create_ticket]}
        - {title: Transfer the chat, details: Give the customer the ticket's number first., tools: [transfer_chat]}
      verification: [The ticket has an owner.]
  - agent: back-office
    document:
      name: match-an-invoice
      description: Match a supplier's invoice to its purchase order.
      trigger: A supplier's invoice has arrived.
      tools_used: [get_purchase_order, approve_invoice]
      steps:
        - {title: Compare it with the purchase order, details: Check quantities and prices., tools: [get_purchase_order]}
        - {title: Approve it if they agree, tools: [approve_invoice]}
      pitfalls: [A reminder carries the same number as its invoice. Do not pay both.]
  - document:
      name: book-time-off
      description: Request leave for an employee.
      trigger: An employee wants to take days off.
      scope: org
      tools_used: [get_leave_balance, request_leave]
      steps:
        - {title: Check the balance, tools: [get_leave_balance]}
        - {title: Send the request to their manager, tools: [request_leave]}
      verification: [The request shows as pending.]
  - document:
      name: hand-over-a-shift
      description: Leave open tickets ready for the next shift.
      trigger: A support shift is ending.
      scope: role:IC
      tools_used: [list_tickets, reassign_ticket]
      steps:
        - {title: List your open tickets, tools: [list_tickets]}
        - {title: Reassign the urgent ones, details: Note the next step on each., tools: [reassign_ticket]}
  - document:
      name: approve-a-large-refund
      description: Decide on a refund that is over the agents' limit.
      trigger: A refund is waiting for a manager's approval.
      scope: role:Manager
      tools_used: [list_refunds, approve_refund]
      steps:
        - {title: Read the customer's earlier refunds, tools: [list_refunds]}
        - {title: Approve it with a reason, tools: [approve_refund]}
      pitfalls: [Do not approve a refund that you asked for.]
  - document:
      name: open-a-position
      description: Open a position within the hiring plan.
      trigger: A manager asks to hire.
      scope: role:Director
      tools_used: [get_hiring_plan, create_position]
      steps:
        - {title: Check the hiring plan, tools: [get_hiring_plan]}
        - {title: Create the position, tools: [create_position]}
  - document:
      name: review-the-budget
      description: Compare a quarter's spending with its budget.
      trigger: A quarter has closed.
      scope: role:VP
      tools_used: [get_spending, send_email]
      steps:
        - {title: Get each department's spending, tools: [get_spending]}
        - {title: Ask directors about large differences, tools: [send_email], optional: true}
  - document:
      name: prepare-the-board-update
      description: Draft the update for the board.
      trigger: A board meeting is a week away.
      scope: role:Exec
      tools_used: [get_sales, create_document]
      steps:
        - {title: Get the quarter's sales, tools: [get_sales]}
        - {title: Draft the update, details: Lead with the decisions that are needed., tools: [create_document]}
