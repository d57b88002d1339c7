error.usage_month: Write the month as a year and a number, such as 2027-01.
